// Prints the CPU microseconds per epoch of a consumer that only decodes: BROKERS TOPIC < SCHEMA.
import java.time.Duration;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

public class Decode {
  static final int HEADER_BYTES = 10;
  /** Of each kind: those that let the compiler finish, and those that count. */
  static final int PASSES = 5;

  static long cpuNs() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  public static void main(String[] args) throws Exception {
    var reader = new GenericDatumReader<GenericRecord>(new Schema.Parser().parse(System.in));
    var bytes = new ByteArrayDeserializer();
    var consumer = new KafkaConsumer<>(Map.<String, Object>of("bootstrap.servers", args[0]), bytes, bytes);
    var places = consumer.partitionsFor(args[1]).stream().map(p -> new TopicPartition(args[1], p.partition())).toList();
    consumer.assign(places);
    long records = consumer.endOffsets(places).values().stream().mapToLong(end -> end).sum();
    long epochs = 0;
    long startNs = 0;
    BinaryDecoder decoder = null;
    for (int pass = -PASSES; pass < PASSES; pass++) {
      if (pass == 0) startNs = cpuNs();
      consumer.seekToBeginning(places);
      for (long left = records; left > 0; ) {
        for (var message : consumer.poll(Duration.ofSeconds(1))) {
          byte[] value = message.value();
          decoder = DecoderFactory.get().binaryDecoder(value, HEADER_BYTES, value.length - HEADER_BYTES, decoder);
          if (reader.read(null, decoder).get("epoch") != null && pass >= 0) epochs++;
          left--;
        }
      }
    }
    System.out.println((cpuNs() - startNs) / 1e3 / epochs);
  }
}
