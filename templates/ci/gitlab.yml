# Checks your notebook on each push. The grade that counts is your instructor's own run.
bayesgrade:
  image: python:{{ python }}
  interruptible: true
  timeout: 30 minutes
  variables:
    GIT_DEPTH: "1"
    PIP_CACHE_DIR: $CI_PROJECT_DIR/.cache/pip
  cache:
    key:
      files: [.grader/requirements.txt]
    paths: [.cache/pip]
  script:
    - python -I -m pip install --quiet -r .grader/requirements.txt
    # Without Landlock, permissions are what keeps the notebook from the job's token and from the grader.
    - package=$(python -I -c 'import bayesgrade; print(bayesgrade.__path__[0])')
    - chmod -f go-rwx "$CI_PROJECT_DIR" "$CI_PROJECT_DIR.tmp" "$package" || true
    - |
      bayesgrade check . --exercise {{ ("./" + key) | quote }} --html feedback/feedback.html --junit feedback/junit.xml
  artifacts:
    when: always
    expire_in: 14 days
    paths: [feedback]
    reports:
      junit: feedback/junit.xml
