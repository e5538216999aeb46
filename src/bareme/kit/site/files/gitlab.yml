# Publishes the students' site with GitLab Pages.
pages:
  image: alpine:3
  timeout: 15 minutes
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    # By name, so that nothing else in the repository is ever published.
    - rm -rf public
    - mkdir public
    - cp -R index.html en.html fr.html offline.js checker public
  artifacts:
    paths:
      - public
