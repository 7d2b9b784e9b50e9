version: 1.0
description: Dig for gold, buy the key, and get the crown out past the troll.

imports:
  - pattern: maps:resource-acquire@1.0
    rename:
      near_resource: mine
      acquire: dig
      resource.supply: mine.seams
      inventory.resource: inventory.gold
  - pattern: maps:basic-exchange@1.0
    rename:
      near_trader: camp
      exchange: buy_key
      inventory.currency: inventory.gold
      inventory.goods: inventory.keys
      trader.stock: stock.keys
  - pattern: maps:basic-exchange@1.0
    rename:
      near_trader: camp
      exchange: buy_stew
      inventory.currency: inventory.gold
      inventory.goods: health
      trader.stock: stock.stew
  - pattern: maps:locked-transition@1.0
    rename: { near_door: gate, door_open: vault, open_door: unlock }

initial: [camp]

states:
  - { id: camp, description: A pedlar sells stew and one key. }
  - { id: mine, description: Gold lies here for the digging. }
  - { id: gate, description: The locked way down. }
  - { id: vault, description: The crown and its troll., visibility: hidden until entered }
  - { id: crowned, description: The game is won. }
  - { id: eaten, description: The game is lost. }

# A Mark that is defined here replaces the Pattern's.
marks:
  - { type: health, default: 2, description: A bowl of stew gives one. }
  - { type: inventory.gold, description: A key or a bowl costs one. }
  - { type: mine.seams, default: 3, description: The gold that is still in the rock. }
  - { type: stock.stew, default: 3, description: The bowls that the pedlar has left. }

verbs:
  - id: go_mining
    preconditions:
      - arc: { source: camp, min: { mine.seams: 1 } }
    effects:
      - arc: { target: mine }

  - id: come_back
    preconditions:
      - arc: { source: mine }
    effects:
      - arc: { target: camp }

  - id: descend
    description: There is no way back up.
    preconditions:
      - arc: { source: camp, guard: inventory.keys >= 1 or health >= 4 }
    effects:
      - arc: { target: gate }

  - id: force
    description: The gate gives way to a well-fed shoulder, at a price.
    preconditions:
      - arc: { source: gate, guard: health >= 5, consume: { health: 2 } }
    effects:
      - arc: { target: vault }

  - id: fight
    preconditions:
      - arc: { source: vault, guard: health > 2, consume: { health: 2 } }
    effects:
      - arc: { target: crowned }

  - id: bribe
    preconditions:
      - arc: { source: vault, consume: { inventory.gold: 2 } }
    effects:
      - arc: { target: crowned }

  - id: fall
    preconditions:
      - arc: { source: vault, guard: health <= 2 and inventory.gold < 2 }
    effects:
      - arc: { target: eaten }
