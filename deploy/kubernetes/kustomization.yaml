# Set the image and the broker, then: kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [count.yaml, refresh.yaml, score.yaml, services.yaml]

images:
  - name: timely-tips
    newName: registry.example.com/timely-tips # where you pushed your build
    newTag: 0.1.0

# Any option of `worker` goes here as its variable. A change restarts the pods.
configMapGenerator:
  - name: timely-tips
    literals:
      - TIMELY_TIPS_BROKER=kafka:9092
      - TIMELY_TIPS_PREFIX=timely-tips
