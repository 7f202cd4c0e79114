# Set the image, the brokers and topology.yaml, then:
#   kubectl create namespace fixwatch
#   kubectl -n fixwatch create secret generic fixwatch --from-literal=token="$(openssl rand -hex 16)"
#   kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fixwatch
resources:
  - workers.yaml
  - console.yaml
  - service.yaml
images:
  - name: fixwatch
    newName: registry.example.org/fixwatch
    newTag: 0.2.0
configMapGenerator:
  - name: fixwatch-topology
    files: [topology.yaml]
  - name: fixwatch-environment
    literals:
      - FIXWATCH_KAFKA_BROKERS=kafka.kafka.svc:9092
      - FIXWATCH_TOKEN_FILE=/run/secrets/fixwatch/token
