# Each variant of cnn changes one parameter. `vot-run demo` makes the sequences; any dataset will do:
#
#   vot-run examples/cnn_ablation.yaml --dataset sequences/vot2018
dataset: ../sequences/demo
results: ../results/cnn-ablation
report: ../reports/cnn-ablation
baseline: cnn
trackers:
  cnn: {use: cnn}
  stage 1: {use: cnn, params: {stages: [1]}}
  stages 1-2: {use: cnn, params: {stages: [1, 2]}}
  stages 2-3: {use: cnn, params: {stages: [2, 3]}}
  resnet50: {use: cnn, params: {backbone: resnet50}}
  search 96: {use: cnn, params: {search_size: 96}}
  search 192: {use: cnn, params: {search_size: 192}}
  no extent: {use: cnn, params: {extent_period: 0}}
  no update: {use: cnn, params: {update_rate: 0}}
  fast update: {use: cnn, params: {update_rate: 0.15}}
  csrt: {use: csrt}
