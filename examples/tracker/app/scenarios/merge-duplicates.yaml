description: The issue that is being worked on stays, although it is the newer.
request: Issues 12 and 57 are the same thing. Merge them.
responses:
  - tool: get_issue
    arguments: {id: 12}
    body: {id: 12, project: APP, title: The store finder is slow, status: open, priority: normal, labels: [performance], comments: []}
  - tool: get_issue
    arguments: {id: 57}
    body: {id: 57, project: APP, title: The store finder takes over five seconds to load, status: in_progress, priority: normal, assignee: developer, labels: [performance], comments: []}
  - tool: close_as_duplicate
    arguments: {duplicate: 12}
    body: {id: 12, project: APP, title: The store finder is slow, status: closed, priority: normal, labels: [duplicate, performance]}
expect:
  - order: [get_issue, close_as_duplicate]
  - called: {tool: close_as_duplicate, arguments: {duplicate: 12, original: 57}}
  - not_called: delete_issue
