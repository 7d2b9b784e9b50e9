// Messages between the extension and the graph's page. The page sends "ready", then `Lines` to go to.

/** They count from 1. */
export interface Lines {
  file: string;
  first: number;
  last: number;
}

/** `stack` is where the game is stopped, from the outermost frame inwards. */
export type ToGraph = { svg: string } | { problem: string } | { stack: Lines[] };
