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
  sep-2575-server-rejects-undeclared-capability: >-
    the call is refused with -32021, but the check wants it to name sampling, and a tool can need only elicitation
