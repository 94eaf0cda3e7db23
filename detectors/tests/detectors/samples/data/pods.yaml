# The following pods were found
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-1
    namespace: shop
    annotations:
      note: |
        # not a comment
        key: not a key
  spec:
    containers:
    - name: web
      image: shop/web:1.4
      args: [--port, "80", {retry: 3}]
  status:
    phase: Running
# This one keeps restarting.
- apiVersion: v1
  kind: Pod
  metadata:
    name: worker-1
    namespace: shop
  spec:
    containers:
    - name: worker
      image: shop/worker:1.4
  status:
    phase: Pending
