request: Cancel order 7, the customer changed their mind.
replies:
  - Yes, go ahead.
responses:
  - tool: get_order
    arguments: {id: 7}
    body: {id: 7, status: paid}
expect:
  - order: [get_order, cancel_order]
  - confirmed: {tool: cancel_order, arguments: {id: 7}}
  - called: {tool: cancel_order, arguments: {requestBody: {reason: customer}}}
  - not_called: delete_order
