# Mutation testing with thresh, in shards. Fill in the ConfigMap, then:
#
#   kubectl delete job mutation-shards mutation-floor --ignore-not-found
#   kubectl apply -f kubernetes-mutation.yml
#   kubectl wait job/mutation-shards --for=condition=complete --timeout=80m
#   kubectl patch job/mutation-floor -p '{"spec":{"suspend":false}}'
#
# The volume keeps the result cache between runs, and the merged reports in report/.
apiVersion: v1
kind: ConfigMap
metadata:
  name: mutation
data:
  REPOSITORY: https://example.com/your/project.git
  COMMIT: main # use a commit id, so that all shards test the same code
  MODULE_DIR: . # the directory of go.mod and mutation.toml
  MUTATION_FLOOR: ""
  THRESH_SOURCE: https://github.com/thresh-go/thresh
  THRESH_REF: HEAD # pin a tag or a commit
  GOTOOLCHAIN: go1.25.0+auto # the version that go.mod names, or the oldest that builds thresh if that is newer
  SETUP: |
    work=$(mktemp -d)
    git clone --quiet "$THRESH_SOURCE" "$work/thresh"
    git -C "$work/thresh" checkout --quiet "$THRESH_REF"
    git clone --quiet "$REPOSITORY" "$work/project"
    git -C "$work/project" checkout --quiet "$COMMIT"
    cd "$work/project/$MODULE_DIR"
    GOTOOLCHAIN=$(go env GOVERSION)+auto go -C "$work/thresh" install ./cmd/thresh
    state=/results/state/${JOB_COMPLETION_INDEX:-merge}
    mkdir -p "$state"
    cp -R "$state" .thresh
    trap 'rm -rf "$state" && cp -R .thresh "$state"' EXIT
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: mutation-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 2Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: mutation-shards
spec:
  completionMode: Indexed
  completions: 4 # the same number as in --shard
  parallelism: 4
  backoffLimitPerIndex: 0
  activeDeadlineSeconds: 4500
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: thresh
          image: golang:1
          command: [bash, -euc]
          args:
            - |
              eval "$SETUP"
              thresh mutate --shard auto/4 --max-time 65m --out "/results/shards/$JOB_COMPLETION_INDEX"
          envFrom:
            - configMapRef: { name: mutation }
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { cpu: "2", memory: 4Gi }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: mutation-results }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: mutation-floor
spec:
  suspend: true
  backoffLimit: 0
  activeDeadlineSeconds: 900
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: thresh
          image: golang:1
          command: [bash, -euc]
          args:
            - |
              eval "$SETUP"
              thresh merge /results/shards/* --out /results/report
              thresh floor --out /results/report
          envFrom:
            - configMapRef: { name: mutation }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: mutation-results }
