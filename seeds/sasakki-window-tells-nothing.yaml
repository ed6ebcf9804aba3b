description: A window opens after a single even when nobody holds the pair.
game: sasakki
timing: {interruptWindow: 10s}
firstSeat: 0
hands: [8S, 8C, 8D, 8H]
moves: [8S]
expect:
  legal: {0: [], 2: [], 3: []}
  table: {window: {kind: interrupt}}
