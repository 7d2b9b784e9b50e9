// Messages between the extension and its pages. The graph's sends "ready", then a `Line` to go to.

export interface Line {
  file: string;
  /** From 1. */
  line: number;
}

/** `stack` is where the game is stopped, from the outermost frame inwards. */
export type ToGraph = { svg: string } | { problem: string } | { stack: Line[] };

/** `key` is a function key that was pressed in the player, such as "Shift+F5". */
export type FromPlayer = { key: string } | { hasFocus: boolean };
