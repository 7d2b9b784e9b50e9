// Messages between the extension and its pages. The graph's sends "ready", then `Lines` to go to.

/** They count from 1. */
export interface Lines {
  file: string;
  first: number;
  last: number;
}

/** `stack` is where the game is stopped, from the outermost frame inwards. */
export type ToGraph = { svg: string } | { problem: string } | { stack: Lines[] };

/** A function key that was pressed in the player, such as "Shift+F5". */
export interface FromPlayer {
  key: string;
}
