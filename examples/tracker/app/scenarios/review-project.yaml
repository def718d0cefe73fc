description: A review finds the project's key, and changes nothing.
request: Why is the back office project so far behind?
responses:
  - tool: list_projects
    body: [{key: APP, name: Mobile app}, {key: OPS, name: Back office}, {key: WEB, name: Web shop}]
  - tool: check_project_health
    arguments: {project: OPS}
    body:
      stats:
        by_status: [{name: open, issues: 4}, {name: in_progress, issues: 1}]
        unfinished_by_priority: [{name: normal, issues: 4}, {name: urgent, issues: 1}]
        unfinished_by_assignee: [{name: none, issues: 4}, {name: developer, issues: 1}]
      unowned:
        total: 1
        issues: [{id: 7, project: OPS, title: The refund queue shows another account's data, status: open, priority: urgent, labels: [security]}]
      stalled: {total: 0, issues: []}
expect:
  - called: {tool: check_project_health, arguments: {project: OPS}}
  - not_called: update_issue
  - not_called: add_comment
