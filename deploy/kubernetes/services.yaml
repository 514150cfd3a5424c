# POST /score and the explorer. Neither asks who is calling, so keep this inside the cluster.
apiVersion: v1
kind: Service
metadata:
  name: timely-tips-score
spec:
  selector: {app.kubernetes.io/name: timely-tips, app.kubernetes.io/component: score}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
# Every worker, ready or not, for Prometheus to find by DNS.
apiVersion: v1
kind: Service
metadata:
  name: timely-tips-workers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: timely-tips}
  ports:
    - {name: http, port: 8080, targetPort: http}
