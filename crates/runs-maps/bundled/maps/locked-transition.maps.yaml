pattern: locked-transition
version: 1.0
description: A way forward that uses up a key.

states:
  - { id: near_door, description: The way is still locked. }
  - { id: door_open, description: The way has been opened. }

marks:
  - { type: inventory.keys, description: Each key opens one lock. }

verbs:
  - id: open_door
    description: Spend a key on the lock.
    preconditions:
      - arc: { source: near_door, consume: { inventory.keys: 1 } }
    effects:
      - arc: { target: door_open }
