/** What the tables call each store. */
export const STORES = {
  memory: "memory",
  "sqlite-process": 'SQLite "process"',
  "sqlite-power": 'SQLite "power"',
  "file-process": 'file "process"',
  "file-power": 'file "power"',
  postgres: "Postgres",
};
