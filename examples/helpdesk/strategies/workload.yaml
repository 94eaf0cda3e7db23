name: workload
description: the agents with the most hours on open tickets
gate: any(.records[]; .agent_id != null and .hours != null)
skipReason: no record has both agent_id and hours
finding: |
  (.options.top // 3) as $top
  | [.records[] | select(.status == "open" and .agent_id != null)]
  | group_by(.agent_id)
  | map({agent: .[0].agent_id, hours: (map(.hours) | add | round)})
  | sort_by(-.hours)[:$top]
  | {
      finding: "Busiest agents: \(map("agent \(.agent) with \(.hours) hours") | join(", ")).",
      metadata: {busiest: .}
    }
