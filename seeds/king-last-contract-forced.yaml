description: In the twentieth deal the quotas leave the declarer one contract.
game: king
earlier: [
  0 declares trump hearts, no-tricks,    no-hearts,      trump spades,
  no-queens,               trump clubs,  no-boys,        no-last-two,
  no-king,                 no-hearts,    trump diamonds, trump hearts,
  trump spades,            no-queens,    no-tricks,      no-boys,
  no-last-two,             trump hearts, trump clubs,
]
expect:
  legal: {3: [no-king]}
  refused:
    no-tricks: CONTRACT_NOT_AVAILABLE
    trump hearts: CONTRACT_NOT_AVAILABLE
  table:
    dealNumber: 20
    king: {penaltiesLeft: [0, 0, 0, 1], trumpsLeft: [0, 0, 0, 0]}
