description: With noEarlyTrumps, the fourth deal must still be a penalty.
game: king
kingRules: {noEarlyTrumps: true}
earlier: [0 declares no-king, no-king, no-queens]
expect:
  legal: {3: [no-tricks, no-hearts, no-queens, no-boys, no-last-two]}
  refused: {trump hearts: CONTRACT_NOT_AVAILABLE}
