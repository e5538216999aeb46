# Grades the submissions that a push or merge request changed. docs/administrators/ci.md says how to protect it.
grade:
  image: python:3.12
  timeout: 30 minutes
  variables:
    GIT_DEPTH: "0"
  rules:
    - if: $CI_PIPELINE_SOURCE == "web"
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH
      changes: ["submissions/**/*"]
  script:
    # Artifacts must be inside the checkout, where a push may have left reports or a marks.csv.
    - rm -rf ci-reports
    # The trusted base. Written here, since a script in the checkout would be the push's own.
    - |
      work=$(mktemp -d)
      trusted="refs/remotes/origin/$CI_DEFAULT_BRANCH"
      git fetch --quiet origin "+refs/heads/$CI_DEFAULT_BRANCH:$trusted"
      if [ "$CI_PIPELINE_SOURCE" = web ]; then
        since=""
      elif [ "$CI_PIPELINE_SOURCE" = merge_request_event ]; then
        since=$CI_MERGE_REQUEST_DIFF_BASE_SHA
      elif git cat-file -e "$CI_COMMIT_BEFORE_SHA:graders" 2> /dev/null; then
        since=$CI_COMMIT_BEFORE_SHA
        if [ "$CI_COMMIT_BRANCH" = "$CI_DEFAULT_BRANCH" ]; then trusted=$since; fi
      elif [ "$CI_COMMIT_BRANCH" = "$CI_DEFAULT_BRANCH" ]; then
        since=""
        echo "First or forced push to the default branch: its own graders are used."
      else
        since=$(git merge-base "$trusted" HEAD || true)
      fi
      git worktree add --quiet --detach "$work/trusted" "$trusted"
    # -I keeps Python from importing a venv.py or pip.py that came with the push. [wasm] is for a
    # runner whose kernel has no Landlock.
    - |
      python -I -m venv "$work/venv"
      "$work/venv/bin/python" -I -m pip install --quiet "$work/trusted[wasm]"
      "$work/venv/bin/python" -I -m bareme.kit.requirements "$work/trusted" |
        xargs -r "$work/venv/bin/python" -I -m pip install --quiet
    - |
      mkdir -p submissions
      "$work/venv/bin/python" -I -m bareme grade submissions --no-cache \
        --course "$work/trusted" --out ci-reports --junit ci-reports/junit.xml \
        ${since:+--changed-since "$since"}
  artifacts:
    when: always
    paths:
      - ci-reports/students/*.json
    reports:
      junit: ci-reports/junit.xml
