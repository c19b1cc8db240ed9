site_name: lpgames
site_description: Solve games by linear programming, and prove the answers
use_directory_urls: false  # So that the site opens from a folder, with no server.
exclude_docs: |
  site_hooks.py
  __pycache__/
hooks:
  - docs/site_hooks.py

theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options:
              warn_missing_types: false
            extensions: [docs/site_hooks.py:Docstrings]
            heading_level: 3
            members_order: source
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            separate_signature: true

nav:
  - Home: index.md
  - Install: guides/install.md
  - tutorial.md
  - How-to guides:
      - guides/payoff-tables.md
      - guides/reports.md
      - guides/verify.md
      - guides/poker.md
      - guides/push-fold.md
      - guides/credible-play.md
      - guides/quantal-response.md
      - guides/linear-programs.md
      - guides/decision-processes.md
      - guides/cant-stop.md
      - guides/search.md
  - Reference:
      - reference/commands.md
      - reference/api.md
      - reference/methods.md
      - reference/games.md
      - reference/game-files.md
      - reference/answer-files.md
      - reference/certificates.md
      - reference/limits.md
      - performance.md
      - reference/glossary.md
      - reports/index.md
      - CHANGELOG.md
  - Explanation:
      - explanation/how-it-works.md
      - explanation/architecture.md
