package example.coatcheck;

import android.content.Context;
import android.text.InputType;
import android.view.View;
import android.widget.CheckBox;
import android.widget.EditText;
import android.widget.LinearLayout;
import android.widget.ScrollView;
import android.widget.TextView;
import java.util.HashMap;
import java.util.Map;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** A card's whole text, a field for each argument that can be reworded, and a tick box for each later call. */
final class CardView {
  private final ScrollView root;
  private final LinearLayout column;
  private final JSONObject arguments;
  private final Map<String, EditText> fields = new HashMap<>();
  private final Map<String, CheckBox> later = new HashMap<>();

  CardView(Context context, JSONObject card) throws JSONException {
    root = new ScrollView(context);
    column = new LinearLayout(context);
    column.setOrientation(LinearLayout.VERTICAL);
    int margin = Math.round(24 * context.getResources().getDisplayMetrics().density);
    column.setPadding(margin, margin, margin, 0);
    root.addView(column);
    add(new TextView(context), card.getString("text"));

    arguments = card.getJSONObject("arguments");
    JSONArray editable = card.getJSONArray("editable");
    for (int i = 0; i < editable.length(); i++) {
      String name = editable.getString(i);
      if (arguments.get(name) instanceof String) {
        add(new TextView(context), "\nReword " + name + ":");
        EditText field = new EditText(context);
        field.setInputType(InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_FLAG_MULTI_LINE);
        fields.put(name, add(field, arguments.getString(name)));
      }
    }

    // None starts ticked: the dialog's buttons can be reached without scrolling past them.
    JSONArray also = card.getJSONArray("also");
    if (also.length() > 0) {
      add(new TextView(context), "\nTick the later calls that may go too. The others will ask again.");
    }
    for (int i = 0; i < also.length(); i++) {
      JSONObject call = also.getJSONObject(i);
      CheckBox tick = add(new CheckBox(context), call.getString("text"));
      tick.setFilterTouchesWhenObscured(true);
      later.put(call.getString("id"), tick);
    }
  }

  View view() {
    return root;
  }

  /** A yes, with the changed arguments and the ticked calls. */
  JSONObject yes() {
    Map<String, Object> changed = new HashMap<>();
    for (Map.Entry<String, EditText> field : fields.entrySet()) {
      String text = field.getValue().getText().toString();
      if (!text.equals(arguments.optString(field.getKey()))) {
        changed.put(field.getKey(), text);
      }
    }
    Map<String, Object> also = new HashMap<>();
    for (Map.Entry<String, CheckBox> call : later.entrySet()) {
      if (call.getValue().isChecked()) {
        also.put(call.getKey(), true);
      }
    }
    Map<String, Object> answer = new HashMap<>();
    answer.put("approve", true);
    answer.put("arguments", new JSONObject(changed));
    answer.put("also", new JSONObject(also));
    return new JSONObject(answer);
  }

  private <T extends TextView> T add(T view, String text) {
    view.setText(text);
    column.addView(view);
    return view;
  }
}
