# Counters share the partitions of the shouts topic, so more replicas than partitions stand idle.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: timely-tips-count
spec:
  replicas: 2
  serviceName: timely-tips-workers
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: timely-tips, app.kubernetes.io/component: count}
  template:
    metadata:
      labels: {app.kubernetes.io/name: timely-tips, app.kubernetes.io/component: count}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would add TIMELY_TIPS_* variables
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: timely-tips
          args: [worker, --roles, count]
          resources:
            requests: {cpu: 500m, memory: 768Mi}
            limits: {memory: 2Gi}
          envFrom:
            - configMapRef: {name: timely-tips}
            - secretRef: {name: timely-tips, optional: true}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 4
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 4
          livenessProbe: # slow, because a worker restarts a stuck role itself after 3 minutes
            httpGet: {path: /healthz, port: http}
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 20
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
