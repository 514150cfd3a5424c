# Each scorer copies the model and any stored tips from Kafka, and is ready once it has.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: timely-tips-score
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: timely-tips, app.kubernetes.io/component: score}
  template:
    metadata:
      labels: {app.kubernetes.io/name: timely-tips, app.kubernetes.io/component: score}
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
          args: [worker, --roles, score]
          resources:
            requests: {cpu: "1", memory: 768Mi}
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
            failureThreshold: 120 # raise it if stored tips take over 10 minutes to copy
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 4
          livenessProbe: # not /healthz, which fails while Kafka is away, though scoring works
            httpGet: {path: /readyz, port: http}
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
          lifecycle:
            preStop: # the Service stops sending requests a moment after the pod is told to end
              exec: {command: [sleep, "5"]}
      volumes:
        - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
        - {name: data, emptyDir: {sizeLimit: 10Gi}} # the stored tips
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: timely-tips, app.kubernetes.io/component: score}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: timely-tips-score
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: timely-tips, app.kubernetes.io/component: score}
