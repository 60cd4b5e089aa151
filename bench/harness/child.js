// Runs one job, and sends back its figures.
const [file, name] = process.argv[2].split(".");
const jobs = await import(`../jobs/${file}.js`);
const figures = await jobs[name](JSON.parse(process.argv[3]));
process.send(figures, () => process.exit());
