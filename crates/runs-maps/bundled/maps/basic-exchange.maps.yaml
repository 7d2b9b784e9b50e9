pattern: basic-exchange
version: 1.0
description: A place where one thing is traded for another, one for one, while stock lasts.

states:
  - { id: near_trader, description: Where the trade is offered. }

marks:
  - { type: inventory.currency, description: What the player pays with. }
  - { type: inventory.goods, description: What the player has bought. }
  - { type: trader.stock, default: 1, description: How much is left to buy. }

verbs:
  - id: exchange
    description: Pay one, take one, and stay.
    preconditions:
      - arc: { source: near_trader, consume: { inventory.currency: 1, trader.stock: 1 } }
    effects:
      - arc: { target: near_trader, produce: { inventory.goods: 1 } }
