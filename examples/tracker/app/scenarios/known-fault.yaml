description: A report of a known fault becomes a comment, not a second issue.
request: A customer says the checkout page crashed when their train went into a tunnel. Please log it in WEB.
responses:
  - tool: list_issues
    body:
      total: 1
      issues:
        - {id: 41, project: WEB, title: The checkout page crashes when the connection drops, status: open, priority: high, labels: [bug]}
  - tool: get_issue
    arguments: {id: 41}
    body: {id: 41, project: WEB, title: The checkout page crashes when the connection drops, status: open, priority: high, labels: [bug], body: Go offline while paying., comments: []}
expect:
  - order: [list_issues, add_comment]
  - called: {tool: add_comment, arguments: {id: 41}}
  - not_called: create_issue
