description: The red pig has beaten four aces, and only the black pig can answer it.
game: sasakki
firstSeat: 0
hands:
  0: AC AD AH AS
  1: 10H 10D
  2: 10S 10C KC KD KH KS
moves: [AC AD AH AS, 10H 10D]
expect:
  legal: {2: [10S 10C, pass]}
  table:
    sasakki: {pile: {combination: red-pig}, redSeats: [1]}
