# Checks that Portico fails by design: the scenario, the check and the reason.
# Any other failure fails the test, and so does one of these that passes.

json-schema-2020-12:
  json-schema-2020-12-$schema: &profile >-
    every schema is advertised in the one profile that all major hosts accept, which has
    references inlined, allOf merged, and no $schema, $defs, $anchor or conditionals
  json-schema-2020-12-$defs: *profile
  sep-2106-composition-keywords-preserved: *profile
  sep-2106-conditional-keywords-preserved: *profile
  sep-2106-anchor-keyword-preserved: *profile

server-stateless:
  sep-2575-server-rejects-undeclared-capability: &capability >-
    the check needs a tool that requires a capability of the client, and no tool can
  sep-2575-missing-capability-http-400: *capability
  sep-2575-http-server-no-independent-requests-on-stream: >-
    the check needs a tool that elicits on an event stream, and a stream carries only progress
  sep-2575-server-no-log-without-loglevel: >-
    the check needs a tool that logs to the client, and the server has no logging capability
