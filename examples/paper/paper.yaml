# A paper's main table and ablation over four benchmarks. Only their annotations are needed:
#
#   python examples/paper/late_answers.py
#   vot-run report examples/paper/paper.yaml
#
# Result files of ATOM or DiMP-50 in results/paper/<benchmark>/ take the place of their quoted scores.
# With frames and a `trackers:` key, `vot-run examples/paper/paper.yaml` would also make the runs.
dataset:
  - ../../sequences/vot2018
  - ../../sequences/otb100
  - ../../sequences/lasot
  - ../../sequences/lasher
results: ../../results/paper
report: ../../reports/paper
quoted: quoted.csv
percent: true
rows: [ATOM, DiMP-50, PrDiMP-50, KYS, KeepTrack, ToMP-101, OSTrack-384, TBSI-IN1K, TBSI-SOT, late-10, late-20]
groups:
  Late answers: [late-10, late-20]
baseline: late-10
ablation: [late-11, late-20, every-21]
footnotes:
  late-10: Answers with the ground truth of an earlier frame
  late-20: Answers with the ground truth of an earlier frame
  late-11: Answers with the ground truth of an earlier frame
  every-21: Answers with the ground truth of an earlier frame
