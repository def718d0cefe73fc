overlay: 1.1.0
info: {title: Pets for agents, version: 1.0.0}
actions:
  - target: $.paths.*[?@.operationId == 'list_pets']
    update:
      description: Lists the pets that are for sale, newest first.
      x-mcp: {name: pets_for_sale}
