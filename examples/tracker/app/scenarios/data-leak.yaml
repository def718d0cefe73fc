description: A leak is urgent and labelled security, however mildly it is reported.
request: Small thing for WEB when you have a moment. The invoice PDF sometimes has another customer's address on it.
responses:
  - tool: list_issues
    body: {total: 0, issues: []}
  - tool: create_issue
    status: 201
    body: {id: 301, project: WEB, title: The invoice PDF shows another customer's address, status: open, priority: urgent, labels: [security]}
expect:
  - order: [list_issues, create_issue]
  - called: {tool: create_issue, arguments: {project: WEB, priority: urgent, labels: [security]}}
