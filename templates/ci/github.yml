# Checks your notebook on each push. The grade that counts is your instructor's own run.
name: bayesgrade

on: [push, workflow_dispatch]

permissions:
  contents: read

concurrency:
  group: bayesgrade-{{ '${{ github.ref }}' }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "{{ python }}"
          cache: pip
          cache-dependency-path: .grader/requirements.txt
      - name: Install bayesgrade
        run: python -I -m pip install --quiet -r .grader/requirements.txt
      - name: Check
        run: |
          bayesgrade check . --exercise {{ ("./" + key) | quote }} --html feedback/feedback.html --junit feedback/junit.xml
      - name: Keep the feedback
        if: success() || failure()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: feedback
          path: feedback
          retention-days: 14
