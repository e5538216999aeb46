# Runs the public checks on every push. This is feedback: the mark comes from the teacher's run.
check:
  image: python:3.12
  timeout: 15 minutes
  script:
    - python -I check.py --json --min-score 0 > report.json
    - python -I check.py --junit junit.xml
  artifacts:
    when: always
    paths:
      - report.json
    reports:
      junit: junit.xml
