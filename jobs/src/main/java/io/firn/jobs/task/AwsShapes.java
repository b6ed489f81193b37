package io.firn.jobs.task;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CaseFormat;
import io.firn.core.Arns;
import io.firn.core.ExactJson;
import io.firn.workflow.run.Call;
import io.firn.workflow.run.Failure;
import io.firn.workflow.run.FailureException;
import io.firn.workflow.run.FullRun;
import io.firn.workflow.run.Payload;
import io.firn.workflow.run.Run;
import io.firn.workflow.run.RunStatus;
import io.firn.workflow.run.Success;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Runs, results and errors as AWS gives them. Times are in milliseconds. */
public final class AwsShapes {
  private AwsShapes() {}

  /** A run as a list of executions has it. */
  public static ObjectNode executionItem(Run run) {
    ObjectNode item =
        ExactJson.object()
            .put("executionArn", Arns.ofExecution(run.target(), run.name()))
            .put("stateMachineArn", Arns.ofStateMachine(run.target()))
            .put("name", run.name())
            .put("status", run.status().inAws())
            .put("startDate", run.startedAtMillis())
            .put("redriveCount", run.retries());
    Optional.ofNullable(run.endedAtMillis()).ifPresent(millis -> item.put("stopDate", millis));
    Optional.ofNullable(run.retriedAtMillis()).ifPresent(millis -> item.put("redriveDate", millis));
    return item;
  }

  /** A run with its data, as far as each part is within a length. */
  public static ObjectNode execution(FullRun full, int longest) {
    ObjectNode execution =
        executionItem(full.run())
            .put(
                "redriveStatus",
                full.run().status().canBeRetried() ? "REDRIVABLE" : "NOT_REDRIVABLE");
    BiConsumer<String, Payload> add =
        (key, data) -> {
          boolean fits = data.text().length() <= longest;
          execution
              .put(key, fits ? data.text() : null)
              .putObject(key + "Details")
              .put("included", fits);
        };
    add.accept("input", full.input());
    Optional.ofNullable(full.output()).ifPresent(output -> add.accept("output", output));
    Optional.ofNullable(full.run().failure())
        .ifPresent(failure -> failure.cutTo(longest).addTo(execution, "error", "cause"));
    return execution;
  }

  static String jobRunId(String runName) {
    return "jr_" + runName.replace("-", "");
  }

  static String jobRunState(Run run) {
    return run.status() == RunStatus.TIMED_OUT ? "TIMEOUT" : run.status().name();
  }

  /** An object with the first letter of each key in capitals, as task results have them. */
  static ObjectNode capitalized(JsonNode object) {
    ObjectNode result = ExactJson.object();
    object.forEachEntry(
        (key, value) ->
            result.set(
                CaseFormat.LOWER_CAMEL.to(CaseFormat.UPPER_CAMEL, key),
                value.isObject() ? capitalized(value) : value));
    return result;
  }

  /** A result with what AWS's SDK adds to each. */
  static Success withMetadata(ObjectNode result, String requestId, int status) {
    ObjectNode http = result.putObject("SdkHttpMetadata");
    http.putObject("AllHttpHeaders").putArray("x-amzn-RequestId").add(requestId);
    http.putObject("HttpHeaders").put("x-amzn-RequestId", requestId);
    http.put("HttpStatusCode", status);
    result.putObject("SdkResponseMetadata").put("RequestId", requestId);
    return Success.of(result);
  }

  /** A service's refusal of a call, such as SNS.NotFoundException. */
  static FailureException refusal(
      String service, String exception, int status, String message, Call call) {
    return new FailureException(
        service + "." + exception,
        "%s (Service: %s; Status Code: %d; Error Code: %s; Request ID: %s; Proxy: null)"
            .formatted(
                message,
                service.equals("SNS") ? "AmazonSNS" : "AWS" + service,
                status,
                exception,
                call.key()));
  }

  /** A parameter that must be a string, if it is there. */
  static Optional<String> text(JsonNode parameters, String key) {
    if (parameters.hasNonNull(key) && !parameters.get(key).isTextual()) {
      throw wrongParameter(key, "a string");
    }
    return Optional.ofNullable(parameters.path(key).textValue());
  }

  static String requiredText(JsonNode parameters, String key) {
    return text(parameters, key).orElseThrow(() -> wrongParameter(key, "a string"));
  }

  static FailureException wrongParameter(String key, String wanted) {
    return new FailureException(
        Failure.RUNTIME, "The parameter " + key + " must be " + wanted + ".");
  }
}
