description: With redealBareHeart, a player whose only heart is the king may claim a redeal of No King.
game: king
kingRules: {redealBareHeart: true}
firstSeat: 0
hands:
  0: AC
  1: KH 2C, no other hearts or clubs
moves: [no-king, AC]
expect:
  legal: {1: [2C, claim]}
