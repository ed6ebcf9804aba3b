description: With noEarlyTrumps, trumps may be declared from the fifth deal on.
game: king
kingRules: {noEarlyTrumps: true}
earlier: [0 declares no-king, no-king, no-queens, no-queens]
expect:
  allowed: [0 declares trump hearts]
