site_name: skysieve
theme: readthedocs
use_directory_urls: false
validation:
  omitted_files: warn
  anchors: warn
nav:
  - index.md
  - Tutorials: [tutorial-clusters.md, tutorial-origin.md, report.md]
  - Using it: [commands.md, python.md, files.md, columns.md, features.md, extract.md, scale.md]
  - Methods: [trust.md, methods-lvq.md, methods-learners.md, mohammadi2022.md, sante2024.md, mocks.md]
  - Reference: [model-file.md, limits.md, figures.md, contributing.md]
