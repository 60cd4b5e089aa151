import { is } from "./argument.ts";
import { find } from "./find.ts";
import { git } from "./git.ts";
import { only, type Rule, subcommands } from "./options.ts";
import { sed } from "./sed.ts";

/** No argument makes the GNU or BSD build of these write a file or run a program of the caller's choice. */
const READERS = `basename cat cksum cmp column comm cut df diff dirname du echo egrep expand false fgrep fold grep head
  hexdump id join jq ls md5sum nl od paste pwd readlink realpath rev seq sha1sum sha256sum sha512sum stat strings
  tac tail tr true uname wc which whoami`.split(/\s+/);

const anything: Rule = () => true;

const rg = only(
  `-0abcFHhIiLlNnoPpqSsUuVvwx. -ABCdEefgjMmrTt= --after-context= --before-context= --binary --byte-offset
  --case-sensitive --color= --column --context= --context-separator= --count --count-matches --crlf --encoding= --engine=
  --file= --files --files-with-matches --files-without-match --fixed-strings --follow --glob= --glob-case-insensitive
  --heading --help --hidden --iglob= --ignore-case --ignore-file= --invert-match --json --line-number --line-regexp
  --max-columns= --max-columns-preview --max-count= --max-depth= --max-filesize= --multiline --multiline-dotall
  --no-config --no-filename --no-heading --no-ignore --no-ignore-vcs --no-line-number --no-messages --null
  --only-matching --passthru --pcre2 --pretty --quiet --regexp= --replace= --smart-case --sort= --sortr= --stats --text
  --threads= --trim --type= --type-add= --type-list --type-not= --unrestricted --version --vimgrep --with-filename
  --word-regexp`,
  { dashDash: true },
);

const fd = only(
  `-01aFgHhIiLpqsuV -cdEeSt= --absolute-path --base-directory= --case-sensitive --changed-before= --changed-within=
  --color= --exact-depth= --exclude= --extension= --fixed-strings --follow --full-path --glob --help --hidden
  --ignore-case --max-depth= --max-results= --min-depth= --no-ignore --no-ignore-vcs --print0 --prune --regex
  --search-path= --size= --strip-cwd-prefix --type= --unrestricted --version`,
  { dashDash: true },
);

const tree = only(
  `-ACDFJNQSUXacdfghilnpqrstuvx -ILP= --charset= --dirsfirst --du --filelimit= --filesfirst --gitignore --help
  --ignore-case --matchdirs --noreport --prune --si --sort= --version`,
  { detached: true },
);

const sort = only(
  `-bCcdfghiMmnRrsuVz -kt= --check --dictionary-order --field-separator= --general-numeric-sort --human-numeric-sort
  --ignore-case --ignore-leading-blanks --key= --month-sort --numeric-sort --reverse --stable --unique --version-sort
  --zero-terminated`,
  { dashDash: true },
);

/** A second operand is the file to write. */
const uniq = only(
  "-cDdiuz -fsw= --check-chars= --count --ignore-case --repeated --skip-chars= --skip-fields= --unique",
  {
    optionsFirst: true,
    where: ({ operands }) => operands.length <= 1 && operands.every((operand) => operand.exact),
  },
);

const file = only("-bhIikLN --brief --dereference --mime --mime-encoding --mime-type --no-dereference", {
  dashDash: true,
});

/** An operand other than a format sets the clock. */
const date = only("-Ru --iso-8601? --utc", {
  where: ({ operands }) => operands.every((operand) => operand.text.startsWith("+")),
});

/** `-v` and `%n` assign to a variable. */
const printf: Rule = ([format]) => format?.exact === true && /^(?!-)(?:[^%]|%[-\d.]*[%bdfsx])*$/.test(format.text);

/** One test of one file or string. `-v` would evaluate a subscript. */
const test: Rule = (args) => {
  const [operator, operand, ...rest] = is(args[0], "!") ? args.slice(1) : args;
  return operator?.exact === true && /^-[defhLnrswxz]$/.test(operator.text) && !!operand?.exact && rest.length === 0;
};

const xargsOptions = only("-0r -dLn= --no-run-if-empty --null", { where: ({ operands }) => operands.length === 0 });

/** Its input can be any argument, so it may only run a program that is safe with any. */
const xargs: Rule = (args) => {
  const program = args.findIndex(({ text, exact }) => exact && READERS.includes(text));
  const options = args.slice(0, program);
  // A last option that lacks its value would take the program's name for it.
  return program >= 0 && xargsOptions(options) && !/^-.*[dLn]$/.test(options.at(-1)?.text ?? "");
};

export const PROGRAMS: ReadonlyMap<string, Rule> = new Map([
  ...READERS.map((name) => [name, anything] as const),
  ...Object.entries<Rule>({
    "[": (args) => is(args.at(-1), "]") && test(args.slice(0, -1)),
    cd: anything,
    command: subcommands({ "-v": anything, "-V": anything }),
    date,
    fd,
    fdfind: fd,
    file,
    find,
    git,
    printf,
    rg,
    sed,
    sort,
    test,
    tree,
    type: anything,
    uniq,
    xargs,
  }),
]);
