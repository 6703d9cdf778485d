# λ and k, through relabelling and the paper's selector.
objective: following
rungs: 2
settings:
  selector.kind: paper
space:
  relabel.lambda: [0, 0.2, 1]
  relabel.clusters: [3, 5, 10]
