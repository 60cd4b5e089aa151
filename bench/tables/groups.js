import { atOnce, finished, growth, installed, longThread } from "./flat.js";
import { floors, peers } from "./peers.js";
import { cli, crowded, huge, live, stored } from "./wide.js";

/** A table has a title, a note, columns and rows. A row's `cells` is given the medians of each of its `jobs`. */
export const groups = {
  peers: [peers, floors],
  flat: [growth, longThread, finished, atOnce, installed],
  wide: [live, stored, cli, crowded],
  huge: [huge],
};

/** The store of "huge" can take minutes to write and to remove, so it runs only when named. */
export const DEFAULT_GROUPS = ["peers", "flat", "wide"];
