# The config of the quick start in docs/analysis.md. Files in ./strategies are loaded too.
toolsets: [read, analysis]

domain:
  models:
    ticket:
      list:
        tool: list_tickets
        records: /tickets
        total: /total
        paging: {type: number, sizeArgument: per_page}
      associations:
        belongsTo:
          customer: {model: customer}
          agent: {model: agent}
        hasMany:
          tags: {model: tag}
    customer:
      get: {tool: get_customer}

  concepts:
    - {name: ownership, models: [ticket, agent]}
    - {name: context, models: [ticket, customer, tag]}

  rules:
    - name: urgent-has-agent
      scope: [ticket]
      check: .priority != "urgent" or .agent_id != null
      message: nobody is assigned
    - name: closed-has-resolution
      scope: [ticket]
      severity: warning
      check: .status != "closed" or .resolution != null
