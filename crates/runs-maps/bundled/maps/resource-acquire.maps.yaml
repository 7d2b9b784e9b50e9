pattern: resource-acquire
version: 1.0
description: A place where something can be gathered, one at a time, until none is left.

states:
  - { id: near_resource, description: Where the resource lies. }

marks:
  - { type: resource.supply, default: 1, description: How much is left to gather. }
  - { type: inventory.resource, description: How much has been gathered. }

verbs:
  - id: acquire
    description: Gather one, and stay.
    preconditions:
      - arc: { source: near_resource, consume: { resource.supply: 1 } }
    effects:
      - arc: { target: near_resource, produce: { inventory.resource: 1 } }
