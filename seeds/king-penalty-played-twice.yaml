description: A penalty that has been played twice is closed to everyone.
game: king
earlier: [0 declares no-queens, no-queens]
expect:
  allowed: [no-king, trump clubs]
  refused: {2 declares no-queens: CONTRACT_NOT_AVAILABLE}
  table:
    king:
      contractsLeft:
        - {contract: no-tricks, count: 2}
        - {contract: no-hearts, count: 2}
        - {contract: no-queens, count: 0}
        - {contract: no-boys, count: 2}
        - {contract: no-last-two, count: 2}
        - {contract: no-king, count: 2}
