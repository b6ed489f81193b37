package io.firn.workflow.states;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import io.firn.core.Arns;
import io.firn.core.ExactJson;
import io.firn.core.Ids;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.project.Kind;
import io.firn.workflow.run.Call;
import io.firn.workflow.run.Failure;
import io.firn.workflow.run.FailureException;
import io.firn.workflow.run.Move;
import io.firn.workflow.run.Run;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Calls a service, and leaves with its answer. */
record TaskState(
    Integration integration,
    String action,
    Formula arguments,
    Optional<Formulas.Value<Integer>> timeout,
    Optional<Formulas.Value<Integer>> heartbeat,
    Exit exit)
    implements State.Waiting {
  static TaskState read(Fields fields, Graph graph) {
    Optional<Map.Entry<Integration, String>> resource =
        fields
            .require("Resource")
            .read("Resource", value -> resource(Shape.TEXT.require(value), graph.whole.express()));
    resource.ifPresent(
        found ->
            checkParameters(fields, found.getKey(), found.getValue(), graph.whole.references()));
    fields
        .object("Credentials")
        .ifPresent(credentials -> credentials.require("RoleArn", "RoleArn.$").done());
    return new TaskState(
        resource.map(Map.Entry::getKey).orElse(Integration.LAMBDA),
        resource.map(Map.Entry::getValue).orElse(""),
        arguments(fields),
        Formulas.value(fields, "TimeoutSeconds", Shape.POSITIVE),
        Formulas.value(fields, "HeartbeatSeconds", Shape.POSITIVE),
        Exit.read(fields, graph.next(fields), Exit.Takes.values()));
  }

  static Formula arguments(Fields fields) {
    return Formulas.template(fields, argumentsKey(fields)).orElse(Bindings::data);
  }

  @Override
  public Move<Cursor> attempt(Visit visit) {
    String token = action.endsWith(".waitForTaskToken") ? visit.scene().newToken() : null;
    Bindings bindings =
        token == null
            ? visit.effective()
            : visit.effective().withContext("Task", ExactJson.object().put("Token", token));
    JsonNode parameters = arguments.evaluate(bindings);
    try {
      if (!Integration.isFunction(action)) {
        integration.check(keysOf(parameters));
      }
    } catch (BadText e) {
      throw new FailureException(Failure.RUNTIME, e.sentence() + ".");
    }
    Run run = visit.scene().run();
    return new Move.Ask<>(
        visit.cursor().in(Cursor.Phase.CALLING),
        new Call(
            integration.service(),
            action,
            visit.cursor().input().orOf(parameters),
            Ids.of(run.target(), run.name(), run.startedAtMillis(), visit.cursor().entry()),
            token,
            millis(timeout, bindings),
            millis(heartbeat, bindings)));
  }

  private static Map.Entry<Integration, String> resource(String arn, boolean express) {
    Map.Entry<Integration, String> found =
        Arrays.stream(Integration.values())
            .flatMap(each -> each.actionIn(arn).map(action -> Map.entry(each, action)).stream())
            .findFirst()
            .orElseThrow(
                () ->
                    new BadText(
                        "Firn does not support the resource " + Words.quote(arn),
                        "use one of "
                            + Integration.supported()
                            + ", each after arn:aws:states:::"));
    if (express && !Integration.isFunction(found.getValue()) && found.getValue().contains(".")) {
      throw new BadText(
          "an express workflow cannot wait for " + found.getValue(),
          "make the workflow a standard one");
    }
    return found;
  }

  private static void checkParameters(
      Fields fields,
      Integration integration,
      String action,
      List<StateMachine.Reference> references) {
    JsonNode written = fields.node.path(argumentsKey(fields));
    if (Integration.isFunction(action)) {
      references.add(new StateMachine.Reference(Kind.FUNCTION, Arns.nameIn(action)));
    } else if (written.isObject()) {
      integration.referenceIn(written).ifPresent(references::add);
      fields.read(
          argumentsKey(fields),
          value -> {
            integration.check(Lists.transform(keysOf(value), Formulas::nameOf));
            return value;
          });
    }
  }

  private static String argumentsKey(Fields fields) {
    return fields.jsonata ? "Arguments" : "Parameters";
  }

  private static List<String> keysOf(JsonNode object) {
    return object.propertyStream().map(Map.Entry::getKey).toList();
  }

  private static @Nullable Long millis(
      Optional<Formulas.Value<Integer>> seconds, Bindings bindings) {
    return seconds.map(value -> value.of(bindings) * 1000L).orElse(null);
  }
}
