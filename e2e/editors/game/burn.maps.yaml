pattern: burn
version: 1.0
states:
  - { id: adrift }
  - { id: moving }
verbs:
  - id: push
    preconditions:
      - arc: { source: adrift }
    effects:
      - arc: { target: moving }
