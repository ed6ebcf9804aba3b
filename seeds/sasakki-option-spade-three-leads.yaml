description: With spadeThreeLeads, the holder of the three of spades leads the first deal.
game: sasakki
sasakkiRules: {spadeThreeLeads: true}
hands:
  1: 3H
  2: 3S 9C
expect:
  allowed: [2 plays 9C]
  refused: {1 plays 3H: NOT_YOUR_TURN}
  table: {toAct: 2}
