# actionlint 1.7.12 is older than these two properties of the job context.
paths:
  .github/workflows/archives.yml:
    ignore:
      - 'property "workflow_(repository|sha)" is not defined'
