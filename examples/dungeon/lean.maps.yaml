score: dungeon.maps.yaml
description: The same dungeon, with a mine that is nearly worked out.

initial: [mine]
marks:
  mine.seams: 1
