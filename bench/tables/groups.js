import { floors, peers } from "./peers.js";

/** A table has a title, a note, columns and rows. A row's `cells` is given the medians of each of its `jobs`. */
export const groups = { peers: [peers, floors] };
