notation: 0.1
pattern: ferry
version: 1.2
description: Every key that a Score or a Pattern can have.

imports:
  - maps:resource-acquire@1.0
  - pattern: maps:locked-transition@1.0
    rename: { near_door: jetty, door_open: island, inventory.keys: tickets }

initial: [near_resource]

states:
  - id: jetty
    description: Where the ferry waits.
    visibility: shown from the shore

marks:
  - type: resource.supply
    default: 3
    description: Driftwood.

verbs:
  - id: barter
    description: Wood for a ticket.
    preconditions:
      - arc:
          source: near_resource
          target: barter
          guard: not tickets > 0
          min: { inventory.resource: 2 }
          consume: { inventory.resource: 1 }
    effects:
      - arc:
          source: barter
          target: jetty
          produce: { tickets: 1 }
