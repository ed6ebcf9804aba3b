"""The Redis that `cardtable dev` starts for itself."""
