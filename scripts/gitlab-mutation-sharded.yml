# Splits the floor's work over several machines. Keep .gitlab/mutation.yml, save this file as
# .gitlab/mutation-sharded.yml, and include it instead.

include:
  - local: .gitlab/mutation.yml

mutation-shard:
  extends: [.mutation-thresh, .mutation-floor-rules]
  needs: [mutation-unit-tests]
  when: always # whether the unit tests passed or not
  parallel: 4
  timeout: 75m
  script:
    - thresh mutate --shard auto --out "out/shards/$CI_NODE_INDEX" --max-time 65m $MUTATE_FLAGS
  artifacts:
    paths: [$MODULE_DIR/out/shards/]

# merge names a shard that failed or is missing.
mutation-floor:
  needs: [mutation-shard]
  timeout: 15m
  script:
    - thresh merge out/shards/*
    - thresh floor
