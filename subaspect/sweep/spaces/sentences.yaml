# The number of sentences chosen; null leaves it to the selector. One selector serves every trial.
rungs: 1
space:
  sentences: [null, 1, 2, 3, 4, 5, 6]
